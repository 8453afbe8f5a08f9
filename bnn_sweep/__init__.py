"""From a data set to the smallest, fastest FPGA circuit that classifies it."""
