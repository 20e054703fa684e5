"""What each row of the action table does. Imported after the first frame."""
