terraform {
  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = "~> 6.0"
    }
  }
}

variable "cluster" {
  description = "An EKS cluster with the Pod Identity agent, the NVIDIA device plugin and the Cluster Autoscaler."
  type        = string
}

variable "node_role_arn" {
  description = "The role of that cluster's nodes."
  type        = string
}

variable "subnet_ids" {
  description = "Private subnets for the GPU nodes."
  type        = list(string)
}

variable "bucket" {
  description = "A new bucket's name. Data goes under data/, and MLflow's artifacts under mlflow/."
  type        = string
}

variable "instance_types" {
  description = "Each needs room for the settings cluster.training_cpus and cluster.training_memory."
  type        = list(string)
  default     = ["g6.2xlarge"]
}

variable "max_nodes" {
  type    = number
  default = 2
}
