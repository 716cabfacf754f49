# The Temporal server reads this file again every minute.

# A run is a chain of short steps, and the default rate makes each one wait.
history.transferProcessorMaxPollRPS:
  - value: 1000

# The server would otherwise report its version to Temporal's makers.
frontend.enableServerVersionCheck:
  - value: false
