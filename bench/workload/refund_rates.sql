SELECT /*+ MERGE(f) BROADCAST(u) REPARTITION(64, supplier_name) */
       u.supplier_name, p.brand,
       count(*) AS line_count,
       sum(CASE WHEN f.refund_id IS NOT NULL THEN 1 ELSE 0 END) AS refunded,
       coalesce(sum(f.refund_amount), 0) / sum(s.amount) AS refunded_share,
       sum(CASE WHEN f.reason = 'damaged' THEN f.refund_amount ELSE 0 END) AS damaged,
       sum(CASE WHEN f.reason = 'late' THEN f.refund_amount ELSE 0 END) AS late
FROM sales s
LEFT JOIN refunds f ON f.sale_id = s.sale_id AND f.product_id = s.product_id
JOIN products p ON p.product_id = s.product_id
JOIN suppliers u ON u.supplier_id = p.supplier_id
WHERE s.sale_date >= DATE '2024-01-01' AND u.rating < 4.5
GROUP BY u.supplier_name, p.brand
HAVING count(*) > 100
