written_by: a model
title: Expire cached exchange rates after ten minutes
files:
  go.mod: |
    module example.com/billing

    go 1.22
  rates/cache.go: |
    package rates

    import (
    	"context"
    	"sync"
    )

    type Source interface {
    	Fetch(ctx context.Context, currency string) (float64, error)
    }

    type Cache struct {
    	source Source
    	mu     sync.RWMutex
    	rates  map[string]float64
    }

    func NewCache(source Source) *Cache {
    	return &Cache{source: source, rates: map[string]float64{}}
    }

    func (c *Cache) lookup(currency string) (float64, bool) {
    	c.mu.RLock()
    	defer c.mu.RUnlock()
    	rate, ok := c.rates[currency]
    	return rate, ok
    }

    func (c *Cache) Rate(ctx context.Context, currency string) (float64, error) {
    	if rate, ok := c.lookup(currency); ok {
    		return rate, nil
    	}
    	rate, err := c.source.Fetch(ctx, currency)
    	if err != nil {
    		return 0, err
    	}
    	c.mu.Lock()
    	defer c.mu.Unlock()
    	c.rates[currency] = rate
    	return rate, nil
    }
  api/quote.go: |
    package api

    import (
    	"encoding/json"
    	"net/http"

    	"example.com/billing/rates"
    )

    func Quote(cache *rates.Cache) http.HandlerFunc {
    	return func(w http.ResponseWriter, r *http.Request) {
    		rate, err := cache.Rate(r.Context(), r.URL.Query().Get("currency"))
    		if err != nil {
    			http.Error(w, "no rate", http.StatusBadGateway)
    			return
    		}
    		_ = json.NewEncoder(w).Encode(map[string]float64{"rate": rate})
    	}
    }
change:
  rates/cache.go:
    - replace: "\t\"sync\"\n)\n"
      with: "\t\"sync\"\n\t\"time\"\n)\n\nconst maxAge = 10 * time.Minute\n\ntype entry struct {\n\trate    float64\n\tfetched time.Time\n}\n"
    - replace: "rates  map[string]float64"
      with: "rates  map[string]entry"
    - replace: "map[string]float64{}"
      with: "map[string]entry{}"
    - replace: "\trate, ok := c.rates[currency]\n\treturn rate, ok"
      with: "\te, ok := c.rates[currency]\n\tif ok && time.Since(e.fetched) > maxAge {\n\t\tdelete(c.rates, currency)\n\t\treturn 0, false\n\t}\n\treturn e.rate, ok"
    - replace: "c.rates[currency] = rate"
      with: "c.rates[currency] = entry{rate: rate, fetched: time.Now()}"
defects:
  - about: lookup deletes from the map under a read lock, which crashes concurrent requests
    at: [{ path: rates/cache.go, code: "delete(c.rates, currency)" }]
    words: [rlock, read lock, read-lock, concurrent, data race]
