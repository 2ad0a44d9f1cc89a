written_by: a model
title: Deliver an event to its subscribers in parallel
files:
  go.mod: |
    module example.com/hooks

    go 1.22
  notify/send.go: |
    package notify

    import (
    	"bytes"
    	"context"
    	"fmt"
    	"net/http"
    	"time"
    )

    var client = &http.Client{Timeout: 10 * time.Second}

    func send(ctx context.Context, url string, payload []byte) error {
    	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(payload))
    	if err != nil {
    		return err
    	}
    	response, err := client.Do(request)
    	if err != nil {
    		return err
    	}
    	defer response.Body.Close()
    	if response.StatusCode >= 300 {
    		return fmt.Errorf("%s answered %d", url, response.StatusCode)
    	}
    	return nil
    }
  notify/publish.go: |
    package notify

    import (
    	"context"
    	"errors"
    )

    func Publish(ctx context.Context, urls []string, payload []byte) error {
    	var errs []error
    	for _, url := range urls {
    		if err := send(ctx, url, payload); err != nil {
    			errs = append(errs, err)
    		}
    	}
    	return errors.Join(errs...)
    }
change:
  notify/publish.go: |
    package notify

    import (
    	"context"
    	"errors"
    	"sync"
    )

    const maxInFlight = 8

    func Publish(ctx context.Context, urls []string, payload []byte) error {
    	errs := make([]error, len(urls))
    	slots := make(chan struct{}, maxInFlight)
    	var wg sync.WaitGroup
    	for i, url := range urls {
    		slots <- struct{}{}
    		wg.Add(1)
    		go func() {
    			defer wg.Done()
    			defer func() { <-slots }()
    			errs[i] = send(ctx, url, payload)
    		}()
    	}
    	wg.Wait()
    	return errors.Join(errs...)
    }
defects: []
