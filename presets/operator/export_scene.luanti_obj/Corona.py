import bpy

op = bpy.context.active_operator

op.dialect = "CORONA"
op.target = "NODE"
op.origin = "CENTER"
# Corona's syntax page names no axes, so Blender's are kept.
op.forward_axis = "Y"
op.up_axis = "Z"
op.global_scale = 1.0
op.flip_x = False
op.flip_v = False
op.triangulate = False
