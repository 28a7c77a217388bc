// Package faults tests the built binary while its stores fail.
//
// The runs of suite_test.go put clients that retry on two instances,
// inject one fault after another, and then judge what the clients were told:
// against the model with Porcupine, against SQL, and with `hotledger reconcile`.
// seeded_test.go does the same to two instances inside the test's process, where
// a fault costs milliseconds. The other files tell one short story for each
// known way to lose or double money.
//
//	HOTLEDGER_TEST_CHAOS=1 go test ./e2e/faults -run Chaos -v
//
// runs longer and prints its figures. HOTLEDGER_TEST_SEED=N shifts every seed. A
// seed fixes the faults and each client's draws, not how they interleave.
package faults
