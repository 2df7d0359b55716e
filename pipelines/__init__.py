"""The DAG, and running it on this machine or compiling it for a cluster."""
