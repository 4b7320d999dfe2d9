"""The dialogs, panels and buttons, and the reports that they show."""
