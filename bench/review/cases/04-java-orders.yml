written_by: a model
title: Page and sort the list of orders
files:
  src/main/java/shop/OrderRepository.java: |
    package shop;

    import java.util.List;
    import org.springframework.jdbc.core.DataClassRowMapper;
    import org.springframework.jdbc.core.JdbcTemplate;
    import org.springframework.stereotype.Repository;

    @Repository
    public class OrderRepository {
        private final JdbcTemplate jdbc;

        public OrderRepository(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        public List<Order> forCustomer(long customerId) {
            String sql = "SELECT id, total, status FROM orders WHERE customer_id = ? ORDER BY id";
            return jdbc.query(sql, new DataClassRowMapper<>(Order.class), customerId);
        }
    }
  src/main/java/shop/Order.java: |
    package shop;

    import java.math.BigDecimal;

    public record Order(long id, BigDecimal total, String status) {}
  src/main/java/shop/Customer.java: |
    package shop;

    public record Customer(long id, String email) {}
  src/main/java/shop/OrderController.java: |
    package shop;

    import java.util.List;
    import org.springframework.security.core.annotation.AuthenticationPrincipal;
    import org.springframework.web.bind.annotation.*;

    @RestController
    public class OrderController {
        private final OrderRepository orders;

        public OrderController(OrderRepository orders) {
            this.orders = orders;
        }

        @GetMapping("/orders")
        public List<Order> list(@AuthenticationPrincipal Customer customer) {
            return orders.forCustomer(customer.id());
        }
    }
change:
  src/main/java/shop/OrderRepository.java:
    - replace: "    private final JdbcTemplate jdbc;"
      with: "    private static final int PAGE_SIZE = 50;\n\n    private final JdbcTemplate jdbc;"
    - replace: "(long customerId) {\n"
      with: "(long customerId, String sort, int page) {\n        long offset = (long) page * PAGE_SIZE;\n"
    - replace: ' ORDER BY id";'
      with: "\"\n                + \" ORDER BY \" + sort + \", id LIMIT ? OFFSET ?\";"
    - replace: ", customerId);"
      with: ", customerId, PAGE_SIZE, offset);"
  src/main/java/shop/OrderController.java:
    - replace: "@AuthenticationPrincipal Customer customer) {"
      with: "\n            @AuthenticationPrincipal Customer customer,\n            @RequestParam(defaultValue = \"id\") String sort,\n            @RequestParam(defaultValue = \"1\") int page) {"
    - replace: "customer.id());"
      with: "customer.id(), sort, Math.max(page, 1));"
defects:
  - about: the sort parameter goes into the SQL as it is
    at:
      - { path: src/main/java/shop/OrderRepository.java, code: "+ sort +" }
      - { path: src/main/java/shop/OrderController.java, code: "String sort" }
    words: [inject]
  - about: pages start at 1 and the offset at page * size, so the first 50 orders are never shown
    at:
      - { path: src/main/java/shop/OrderRepository.java, code: "page * PAGE_SIZE" }
      - { path: src/main/java/shop/OrderController.java, code: "Math.max(page, 1)" }
    words: [first 50, first page, page - 1, page-1, 1-based, one-based, off-by-one, skips]
