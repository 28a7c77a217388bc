package bench

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

const (
	// replyTimeout is far above the service's own limit, so that only a dead peer reaches it.
	replyTimeout = 30 * time.Second
	dialTimeout  = 5 * time.Second
	// maxReply is several times the reply to the largest batch.
	maxReply = 64 << 20
)

var errNotHTTP = errors.New("the reply is not HTTP/1.1")

// endpoint is where requests go, and the headers that all of them carry.
type endpoint struct {
	address string
	secure  bool
	root    string
	headers string
}

func newEndpoint(address string, o Options) (*endpoint, error) {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("url must look like http://127.0.0.1:8080")
	}
	if strings.ContainsAny(o.APIKey, "\r\n") {
		return nil, errors.New("the API key contains a line break")
	}
	e := &endpoint{
		address: net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), u.Scheme)),
		secure:  u.Scheme == "https",
		root:    strings.TrimSuffix(u.EscapedPath(), "/"),
		headers: " HTTP/1.1\r\nHost: " + u.Host + "\r\n",
	}
	if o.APIKey != "" {
		e.headers += "Authorization: Bearer " + o.APIKey + "\r\n"
	}
	if o.Ack != "" {
		e.headers += "Hotledger-Ack: " + string(o.Ack) + "\r\n"
	}
	return e, nil
}

// begin appends a request line and the common headers.
func (e *endpoint) begin(request []byte, method string, path ...string) []byte {
	request = append(request, method...)
	request = append(request, ' ')
	request = append(request, e.root...)
	for _, part := range path {
		request = append(request, part...)
	}
	return append(request, e.headers...)
}

// finish appends the last headers and the body.
func finish(request, body []byte) []byte {
	if len(body) > 0 {
		request = append(request, "Content-Type: application/json\r\nContent-Length: "...)
		request = strconv.AppendInt(request, int64(len(body)), 10)
		request = append(request, "\r\n"...)
	}
	request = append(request, "\r\n"...)
	return append(request, body...)
}

// conn is one persistent HTTP/1.1 connection. The generator often shares its
// cores with the service, where net/http's client would cost as much as the
// thing being measured; this one allocates nothing per request.
type conn struct {
	*endpoint
	socket net.Conn
	reader *bufio.Reader
	// body is that of the last reply, and is overwritten by the next.
	body []byte
	// journalAck says that the last reply was given under the journal ack.
	journalAck bool
}

// connect dials unless the connection is open.
func (c *conn) connect() (err error) {
	if c.socket != nil {
		return nil
	}
	var socket net.Conn
	dialer := &net.Dialer{Timeout: dialTimeout}
	if c.secure {
		socket, err = tls.DialWithDialer(dialer, "tcp", c.address, nil)
	} else {
		socket, err = dialer.Dial("tcp", c.address)
	}
	if err != nil {
		return err
	}
	c.socket = socket
	c.reader = bufio.NewReader(socket)
	return nil
}

func (c *conn) close() {
	if c.socket != nil {
		c.socket.Close()
		c.socket = nil
	}
}

// exchange sends a request on the open connection and reads the reply into c.body.
func (c *conn) exchange(request []byte) (status int, err error) {
	closing := false
	defer func() {
		if err != nil || closing {
			c.close()
		}
	}()
	if err := c.socket.SetDeadline(time.Now().Add(replyTimeout)); err != nil {
		return 0, err
	}
	if _, err := c.socket.Write(request); err != nil {
		return 0, err
	}
	status, closing, err = c.readReply()
	return status, err
}

// readReply also reports whether the service will close the connection.
func (c *conn) readReply() (status int, closing bool, err error) {
	line, err := c.readLine()
	if err != nil {
		return 0, false, err
	}
	if len(line) < len("HTTP/1.1 200") || !bytes.HasPrefix(line, []byte("HTTP/1.1 ")) {
		return 0, false, errNotHTTP
	}
	status, err = strconv.Atoi(string(line[len("HTTP/1.1 "):len("HTTP/1.1 200")]))
	if err != nil {
		return 0, false, errNotHTTP
	}

	var length []byte
	var digits [20]byte
	chunked := false
	c.journalAck = false
	for {
		line, err := c.readLine()
		if err != nil {
			return 0, false, err
		}
		if len(line) == 0 {
			break
		}
		name, value, _ := bytes.Cut(line, []byte(":"))
		switch {
		case equalFold(name, "Content-Length"):
			length = append(digits[:0], bytes.TrimSpace(value)...)
		case equalFold(name, "Transfer-Encoding"):
			chunked = true
		case equalFold(name, "Hotledger-Ack"):
			c.journalAck = equalFold(bytes.TrimSpace(value), string(ledger.AckJournal))
		case equalFold(name, "Connection"):
			closing = equalFold(bytes.TrimSpace(value), "close")
		}
	}

	c.body = c.body[:0]
	if chunked {
		return status, closing, c.readChunks()
	}
	_, err = c.readBody(length, 10)
	return status, closing, err
}

func (c *conn) readChunks() error {
	for {
		line, err := c.readLine()
		if err != nil {
			return err
		}
		size, err := c.readBody(line, 16)
		if err != nil {
			return err
		}
		if _, err := c.readLine(); err != nil || size == 0 {
			return err
		}
	}
}

// readBody adds to c.body as many bytes as length says, in the given base.
func (c *conn) readBody(length []byte, base int) (int, error) {
	parsed, err := strconv.ParseUint(string(length), base, 31)
	size := int(parsed)
	had := len(c.body)
	if err != nil || size > maxReply-had {
		return 0, fmt.Errorf("the reply gives no length, or one above %d MiB", maxReply>>20)
	}
	c.body = slices.Grow(c.body, size)[:had+size]
	return io.ReadFull(c.reader, c.body[had:])
}

func (c *conn) readLine() ([]byte, error) {
	line, err := c.reader.ReadSlice('\n')
	return bytes.TrimRight(line, "\r\n"), err
}

func equalFold(text []byte, word string) bool {
	return len(text) == len(word) && bytes.EqualFold(text, []byte(word))
}
