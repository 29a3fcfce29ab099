name: %%name%%

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash
    working-directory: %%folder%%

env:
  # Empty in a merge queue, whose pull requests the guard has already judged.
  BASE: ${{ github.base_ref && format('origin/{0}', github.base_ref) || '' }}
  # Someone other than the author accepts guarded changes by setting this label. That holds for
  # the run that it starts, so a later push needs the label set again.
  ACCEPT_LABEL: %%label%%

jobs:
