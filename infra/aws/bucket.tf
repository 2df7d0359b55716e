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

# The pipeline cannot change its data. Its models go through MLflow, which never deletes.
locals {
  read  = ["s3:GetObject"]
  write = ["s3:GetObject", "s3:PutObject", "s3:AbortMultipartUpload"]

  # What each account may do under each prefix.
  accounts = {
    masktween-pipeline = {
      namespace = "kubeflow"
      prefixes = {
        data        = local.read
        filled      = local.write
        artifacts   = local.write
        checkpoints = concat(local.write, ["s3:DeleteObject"])
      }
    }
    mlflow = { namespace = "mlflow", prefixes = { mlflow = local.write } }
  }
}

resource "aws_s3_bucket_lifecycle_configuration" "main" {
  bucket     = aws_s3_bucket.main.id
  depends_on = [aws_s3_bucket_versioning.main]

  # Every epoch leaves a version of its checkpoint behind.
  rule {
    id     = "checkpoints"
    status = "Enabled"

    filter {
      prefix = "checkpoints/"
    }

    noncurrent_version_expiration {
      noncurrent_days = 1
    }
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
    Statement = concat(
      [for prefix, actions in each.value.prefixes : {
        Effect   = "Allow"
        Action   = actions
        Resource = "${aws_s3_bucket.main.arn}/${prefix}/*"
      }],
      # With no condition on the prefix, or S3 would answer 403 for a key that is only missing.
      [{ Effect = "Allow", Action = ["s3:ListBucket"], Resource = aws_s3_bucket.main.arn }],
    )
  })
}

resource "aws_eks_pod_identity_association" "account" {
  for_each        = local.accounts
  cluster_name    = var.cluster
  namespace       = each.value.namespace
  service_account = each.key
  role_arn        = aws_iam_role.account[each.key].arn
}
