# What `dvc repro` trains on, and how. `masktween recipes thesis-tiny` lists every setting;
# those left out here keep the recipe's value.
data: data/video
cityscapes: data/cityscapes
recipe: thesis-tiny
seed: 0

task:
  categories: [car, object]
backbone:
  mirror: true
transformer:
  dropout: 0.05
evaluation:
  every: 2
gate:
  slice_tolerance: 1.0
