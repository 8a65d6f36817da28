"""Sources, runs, status and users: what an office looks after."""
