"""Who runs which run, and how people and other processes reach one."""
