"""The pipeline's steps: paths in, paths out. KFP's components and `dvc.yaml` both call these."""
