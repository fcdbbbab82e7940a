#!/usr/bin/env python3
"""Print a refund in cents, rounded in the customer's favour."""

import argparse
import math
from fractions import Fraction

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--cents", type=int, required=True)
parser.add_argument("--share", type=Fraction, required=True)
order = parser.parse_args()
print(math.ceil(order.cents * order.share))
