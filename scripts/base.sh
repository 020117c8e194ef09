#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Print the base in use, which KSRC decides if it is set.
. "$(dirname "$0")/lib.sh"

echo "$BASE"
