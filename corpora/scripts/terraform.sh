#!/usr/bin/env bash
# Captures Terraform (conda-forge: terraform) with its built-in provider, so offline.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

export CHECKPOINT_DISABLE=1 TF_CLI_CONFIG_FILE=$WORK/terraformrc
touch "$TF_CLI_CONFIG_FILE"
version "$(terraform version | sed -n 1p)"
project infra
put main.tf <<'EOF'
resource "terraform_data" "queue" {
  count = 12
  input = "orders-${count.index}"
}
EOF
capture terraform/init 'terraform init'
capture terraform/plan 'terraform plan'
capture terraform/apply 'terraform apply -auto-approve'
capture terraform/plan-no-changes 'terraform plan'
put migrate.tf <<'EOF'
resource "terraform_data" "migrate" {
  provisioner "local-exec" {
    command = "echo 'table orders is locked' >&2; exit 3"
  }
}
EOF
capture terraform/apply-fails 'terraform apply -auto-approve -no-color'
put migrate.tf <<'EOF'
output "region" {
  value = var.region
}
EOF
capture terraform/plan-error 'terraform plan'
project empty
capture terraform/no-configuration 'terraform plan'
