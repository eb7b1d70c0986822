# The static library plait_report.
