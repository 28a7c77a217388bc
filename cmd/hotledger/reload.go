package main

import (
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/hotledger/hotledger/api"
)

// reloadOnHangUp reads the keys again at each SIGHUP, until stop is called.
func reloadOnHangUp(keys *api.Keys, log *slog.Logger) (stop func()) {
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	go func() {
		for range hangUps {
			if keys == nil {
				log.Warn("SIGHUP reloads the API keys, and there is no --api-keys")
			} else if err := keys.Reload(); err != nil {
				log.Error("the API keys were not reloaded, and the old ones stay in force", "error", err.Error())
			} else {
				log.Info("reloaded the API keys", "keys", keys.Count())
			}
		}
	}()
	return func() {
		signal.Stop(hangUps)
		close(hangUps)
	}
}
