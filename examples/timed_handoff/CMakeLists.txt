add_example(handoff_test Handoff.LosesNothingTrustingStatus "plait: Assertion.*times out.*Replay: ")
