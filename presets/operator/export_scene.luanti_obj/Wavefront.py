import bpy

op = bpy.context.active_operator

op.dialect = "WAVEFRONT"
op.target = "NODE"
op.origin = "CENTER"
op.forward_axis = "NEGATIVE_Z"
op.up_axis = "Y"
op.global_scale = 1.0
op.flip_x = False
op.flip_v = False
op.triangulate = False
