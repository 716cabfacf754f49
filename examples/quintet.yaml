agent: greeter
agents:
  greeter: { type: worker } # given to startWorker under this name
checks:
  - { name: greeting, run: grep -q Hello GREETING.md }
