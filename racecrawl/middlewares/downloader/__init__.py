"""Between the scheduler and the network."""
