"""The DAGs, and running them on this machine or compiling them for a cluster."""
