resource "aws_eks_node_group" "gpu" {
  cluster_name    = var.cluster
  node_group_name = "masktween-gpu"
  node_role_arn   = var.node_role_arn
  subnet_ids      = var.subnet_ids
  instance_types  = var.instance_types
  ami_type        = "AL2023_x86_64_NVIDIA"
  disk_size       = 200
  labels          = { "masktween/pool" = "gpu" }

  taint {
    key    = "nvidia.com/gpu"
    value  = "true"
    effect = "NO_SCHEDULE"
  }

  scaling_config {
    min_size     = 0
    desired_size = 0
    max_size     = var.max_nodes
  }

  lifecycle {
    ignore_changes = [scaling_config[0].desired_size] # the autoscaler's
  }
}

# With no node to look at, the autoscaler learns from these tags what a new one would offer.
resource "aws_autoscaling_group_tag" "template" {
  for_each = {
    "label/masktween/pool" = "gpu"
    "taint/nvidia.com/gpu" = "true:NoSchedule"
  }

  autoscaling_group_name = aws_eks_node_group.gpu.resources[0].autoscaling_groups[0].name

  tag {
    key                 = "k8s.io/cluster-autoscaler/node-template/${each.key}"
    value               = each.value
    propagate_at_launch = false
  }
}
