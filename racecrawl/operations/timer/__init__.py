"""The timer inside `serve`: its schedules, its routines, and running them."""
