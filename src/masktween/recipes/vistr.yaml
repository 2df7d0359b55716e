# VisTR's six ablations, each as it differs from the published model.
# `printed` is its AP, AP50, AP75, AR1 and AR10 on YouTube-VIS, as the paper gives them.

v-base:
  varies: vistr-r101
  about: VisTR without its 3D head; the base of the ablations below.
  ablation: The base
  settings:
    transformer: {head_3d: false}
  printed: [33.3, 53.4, 35.1, 33.1, 38.5]

v-18:
  varies: vistr-r101
  about: Clips of 18 frames.
  ablation: Clip length
  settings:
    transformer: {head_3d: false, frames: 18}
  printed: [29.7, 50.4, 31.1, 29.5, 34.4]

v-24:
  varies: vistr-r101
  about: Clips of 24 frames.
  ablation: Clip length
  settings:
    transformer: {head_3d: false, frames: 24}
  printed: [30.5, 47.8, 33.0, 29.5, 34.4]

v-30:
  varies: vistr-r101
  about: Clips of 30 frames.
  ablation: Clip length
  settings:
    transformer: {head_3d: false, frames: 30}
  printed: [31.7, 53.2, 32.8, 31.3, 36.0]

v-video:
  varies: vistr-r101
  about: One query for the whole clip.
  ablation: Query level
  settings:
    transformer: {head_3d: false, queries: video}
  printed: [8.4, 13.2, 9.5, 20.0, 20.8]

v-frame:
  varies: vistr-r101
  about: One query for each frame.
  ablation: Query level
  settings:
    transformer: {head_3d: false, queries: frame}
  printed: [13.7, 23.3, 14.5, 30.4, 35.1]

v-instance:
  varies: vistr-r101
  about: One query for each slot.
  ablation: Query level
  settings:
    transformer: {head_3d: false, queries: instance}
  printed: [32.0, 52.8, 34.0, 31.6, 37.2]

v-shuffled:
  varies: vistr-r101
  about: Trained on frames in random order.
  ablation: Frame order
  settings:
    transformer: {head_3d: false, order: random}
  printed: [32.3, 52.1, 34.3, 33.8, 37.3]

v-no-position:
  varies: vistr-r101
  about: No position code.
  ablation: Position code
  settings:
    transformer: {head_3d: false, position: false}
  printed: [28.4, 50.1, 29.5, 29.6, 33.3]

v-cnn:
  varies: vistr-r101
  about: Masks from the CNN's features, not the encoder's.
  ablation: Features for masks
  settings:
    transformer: {head_3d: false, mask_features: cnn}
  printed: [32.0, 54.5, 31.5, 31.6, 37.7]

v-3d:
  varies: vistr-r101
  about: With the 3D head.
  ablation: 3D head
  settings:
    transformer: {head_3d: true}
  printed: [34.4, 55.7, 36.5, 33.5, 38.9]
