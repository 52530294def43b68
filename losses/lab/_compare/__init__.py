"""Train several losses on one data set, and say which to use."""
