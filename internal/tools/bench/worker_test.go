package bench

import (
	"bufio"
	"net"
	"testing"
	"time"
)

// parrot is a socket that gives the same reply to every request.
type parrot struct {
	net.Conn
	reply string
}

func (p parrot) Read(b []byte) (int, error) { return copy(b, p.reply), nil }
func (parrot) Write(b []byte) (int, error)  { return len(b), nil }
func (parrot) SetDeadline(time.Time) error  { return nil }

func TestARequestAllocatesNothing(t *testing.T) {
	for load := range workloads {
		sendToParrot(t, load)
	}
}

func sendToParrot(t *testing.T, load Load) {
	for batch, reply := range map[int]string{
		1:  "HTTP/1.1 201 Created\r\nContent-Length: 2\r\n\r\n{}",
		50: "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n{\r\n1\r\n}\r\n0\r\n\r\n",
	} {
		socket := parrot{reply: reply}
		w := &worker{
			Generator: &Generator{
				options:  Options{Keys: OrderedKeys, Batch: batch},
				workload: workloads[load],
				accounts: []*account{{receivers: []*account{{}}}},
				zipf:     newZipf(1, 1),
			},
			tally: newTally(),
			conn:  conn{endpoint: &endpoint{}, socket: socket, reader: bufio.NewReader(socket)},
			items: make([]item, batch),
		}
		allocations := testing.AllocsPerRun(100, func() {
			if err := w.send(time.Now()); err != nil {
				t.Fatal(err)
			}
		})
		if allocations > 0 || string(w.conn.body) != "{}" {
			t.Errorf("load %q, batch %d: %v allocations, body %q", load, batch, allocations, w.conn.body)
		}
	}
}
