"""From a mask and a relief to labels: watershed, features and merging."""
