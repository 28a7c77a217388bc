// Package games plays seeded games on accounts of every kind, with every combination of settings
// that the service accepts, and then checks what must hold of any ledger:
//
//   - Its total has changed only by operations that have one side.
//   - No money that came as a grant has become money that can be paid out.
//   - hotledger reconcile finds nothing.
//
// Some games go through copy, retire and mend-time, which must change no report of what is kept.
//
// Package model predicts each reply, and so leaves out what it cannot predict. These games predict
// nothing and leave nothing out. They use only the HTTP API and the command line. The background
// jobs run beside them, so a seed fixes the draws but not how the jobs interleave.
package games
