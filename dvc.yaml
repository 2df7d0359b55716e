# The same steps as the Kubeflow DAG. outputs/inputs.json holds the hashes of the data and the code.
stages:
  fetch:
    cmd: masktween stage fetch
    always_changed: true
    deps: ["${data}"]
    params: [data, cityscapes]
    outs: [outputs/inputs.json]
  preprocess:
    cmd: masktween stage preprocess
    deps: [outputs/inputs.json]
    outs: [outputs/index]
  validate:
    cmd: masktween stage validate
    deps: [outputs/index, outputs/inputs.json]
    params: [recipe, task, evaluation]
    outs: [outputs/validation.html]
  merge:
    cmd: masktween stage merge
    deps: [outputs/index, outputs/inputs.json, outputs/validation.html]
    outs: [outputs/merged]
  backbone:
    cmd: masktween stage backbone
    deps: [outputs/merged, outputs/inputs.json]
    params: [recipe, size, seed, task, training, network, backbone]
    outs: [outputs/backbone]
  transformer:
    cmd: masktween stage transformer
    deps: [outputs/merged, outputs/inputs.json, outputs/backbone]
    params: [recipe, size, seed, task, training, network, transformer]
    outs: [outputs/transformer]
  evaluate:
    cmd: masktween stage evaluate
    deps: [outputs/merged, outputs/inputs.json, outputs/transformer]
    params: [recipe, size, task, network, evaluation]
    outs: [outputs/evaluation/scores.parquet, outputs/report.html]
    metrics: [outputs/evaluation/metrics.json]
  gate:
    cmd: masktween stage gate
    always_changed: true # the champion is not a file
    deps: [outputs/merged, outputs/transformer, outputs/evaluation/scores.parquet]
    params: [gate]
    outs:
      - outputs/verdict.json: {cache: false}
  register:
    cmd: masktween stage register
    always_changed: true
    deps: [outputs/verdict.json, outputs/report.html, outputs/validation.html]
    outs:
      - outputs/outcome.json: {cache: false}

plots:
  - backbone:
      x: epoch
      y: {outputs/backbone/history/backbone.csv: [train_loss, holdout_loss]}
  - transformer:
      x: epoch
      y: {outputs/transformer/history/transformer.csv: [train_loss, holdout_loss]}
