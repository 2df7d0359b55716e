resource "aws_s3_bucket" "main" {
  bucket = var.bucket
}

resource "aws_s3_bucket_public_access_block" "main" {
  bucket                  = aws_s3_bucket.main.id
  block_public_acls       = true
  block_public_policy     = true
  ignore_public_acls      = true
  restrict_public_buckets = true
}

# Labels that are overwritten or deleted can be had back.
resource "aws_s3_bucket_versioning" "main" {
  bucket = aws_s3_bucket.main.id

  versioning_configuration {
    status = "Enabled"
  }
}

# The pipeline only reads data. Its models go through MLflow, which alone writes, and never deletes.
locals {
  accounts = {
    masktween-pipeline = { namespace = "kubeflow", prefix = "data", actions = ["s3:GetObject"] }
    mlflow             = { namespace = "mlflow", prefix = "mlflow", actions = ["s3:GetObject", "s3:PutObject", "s3:AbortMultipartUpload"] }
  }
}

resource "aws_iam_role" "account" {
  for_each    = local.accounts
  name_prefix = "${each.key}-"

  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = { Service = "pods.eks.amazonaws.com" }
      Action    = ["sts:AssumeRole", "sts:TagSession"]
    }]
  })
}

resource "aws_iam_role_policy" "account" {
  for_each = local.accounts
  role     = aws_iam_role.account[each.key].id

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      {
        Effect   = "Allow"
        Action   = each.value.actions
        Resource = "${aws_s3_bucket.main.arn}/${each.value.prefix}/*"
      },
      {
        Effect    = "Allow"
        Action    = "s3:ListBucket"
        Resource  = aws_s3_bucket.main.arn
        Condition = { StringLike = { "s3:prefix" = "${each.value.prefix}/*" } }
      },
    ]
  })
}

resource "aws_eks_pod_identity_association" "account" {
  for_each        = local.accounts
  cluster_name    = var.cluster
  namespace       = each.value.namespace
  service_account = each.key
  role_arn        = aws_iam_role.account[each.key].arn
}
