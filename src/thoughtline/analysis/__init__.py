"""Pure scores and checks: plain values in, plain values out."""
