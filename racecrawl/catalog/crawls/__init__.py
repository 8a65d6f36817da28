"""Sources, their health and the runs over them, for the commands and the desk alike."""
