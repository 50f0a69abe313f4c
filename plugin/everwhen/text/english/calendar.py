"""The names of months and weekdays, each as a run of words with spaces between."""

MONTHS = "january february march april may june july august september october november december"
SHORT_MONTHS = "jan feb mar apr jun jul aug sep sept oct nov dec"
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
SHORT_WEEKDAYS = "mon tue tues wed weds thu thur thurs fri sat sun"
