# What `dvc repro` trains on, and how. `masktween recipes tween` lists every setting;
# those left out here keep the recipe's value.
data: data/video
cityscapes: data/cityscapes
recipe: tween
size: null
seed: 0

task: {}
training: {}
network: {}
backbone: {}
transformer: {}
evaluation:
  every: 2
gate:
  slice_tolerance: 1.0
