"""The multitask network: one frozen backbone under the branches and heads that we train."""
