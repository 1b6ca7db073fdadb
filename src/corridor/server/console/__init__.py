"""The console: pages rendered on the server, which work without scripts and come alive with one small one."""
