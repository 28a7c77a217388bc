// Package bench is the load generator. It opens accounts, sends them operations as fast as the
// service answers or at a fixed rate, and then checks that their balances moved by exactly what
// was acknowledged.
package bench
