"""What the sidebar's buttons have in common."""

from typing import Any

import bpy
from bpy.types import Collection, Context

from ..models import model_at_hand
from ..reporting import FAILURES, report_failure


class ModelAction(bpy.types.Operator):
    """A button that acts on the model at hand, and reports what users' input makes fail."""

    def act(self, context: Context, model: Collection) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> set[Any]:
        try:
            self.act(context, model_at_hand(context))
        except FAILURES as error:
            return report_failure(self, error)
        if context.area:
            context.area.tag_redraw()
        return {"FINISHED"}
