package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"
)

// loopback is where `temporal server start-dev` listens.
const loopback = "127.0.0.1:7233"

// A site says where the server and the shared directory are.
type site struct {
	address, namespace, profile string
	queue, dir                  string
}

func (s *site) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&s.address, "address", "", "Temporal's `HOST:PORT` (default: $TEMPORAL_ADDRESS, the profile's, or "+loopback+")")
	flags.StringVar(&s.namespace, "namespace", "", "Temporal `NAMESPACE` (default: $TEMPORAL_NAMESPACE, the profile's, or default)")
	flags.StringVar(&s.profile, "profile", "", "`NAME` of a profile in temporal.toml; TLS and API keys come from it, or from $TEMPORAL_TLS* and $TEMPORAL_API_KEY")
	flags.StringVar(&s.queue, "task-queue", "covary", "`NAME` of the task queue")
	flags.StringVar(&s.dir, "dir", "", "`DIR` that every machine shares (default: $COVARY_CLUSTER_DIR, or one in this machine's cache)")
}

// options are Temporal's usual settings, under the flags.
func (s *site) options() (client.Options, error) {
	o, err := envconfig.LoadClientOptions(envconfig.LoadClientOptionsRequest{ConfigFileProfile: s.profile})
	o.HostPort, o.Namespace = cmp.Or(s.address, o.HostPort, loopback), cmp.Or(s.namespace, o.Namespace, client.DefaultNamespace)
	return o, err
}

func (s *site) dial(ctx context.Context, logs slog.Handler) (client.Client, error) {
	o, err := s.options()
	if err != nil {
		return nil, err
	}
	o.Logger = log.NewStructuredLogger(slog.New(logs))
	c, err := client.DialContext(ctx, o)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("cannot use Temporal at %s (`temporal server start-dev` starts one on this machine): %w", o.HostPort, err))
	}
	return c, nil
}

// sharedDir makes the default directory. One that the user names must exist, lest a missing mount
// go unnoticed.
func (s *site) sharedDir() (string, error) {
	if dir := cmp.Or(s.dir, os.Getenv("COVARY_CLUSTER_DIR")); dir != "" {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return "", fmt.Errorf("the shared directory %s is not a directory on this machine", dir)
		}
		return dir, nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", errors.Join(errors.New("name a shared directory with --dir"), err)
	}
	dir := filepath.Join(cache, "covary", "cluster")
	return dir, os.MkdirAll(dir, 0o700)
}
