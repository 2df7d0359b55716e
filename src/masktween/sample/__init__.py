"""A generated aquarium, laid out as KITTI MOTS and Cityscapes, with the same bytes on any CPU."""
