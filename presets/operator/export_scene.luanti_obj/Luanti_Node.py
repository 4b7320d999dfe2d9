import bpy

op = bpy.context.active_operator

op.dialect = "LUANTI"
op.target = "NODE"
op.forward_axis = "Z"
op.up_axis = "Y"
op.global_scale = 1.0
op.flip_x = False
op.flip_v = False
op.triangulate = True
