-- The lessons' data. Every value is a hash of its row's number, so each run gives the same rows.
SELECT
  first || ' ' || last AS name,
  lower(first) || '.' || lower(last) || hash(i, 3) % 1000 || '@example.com' AS email,
  format(['({}) {}-{}', '{}.{}.{}', '+1 {} {} {}'][1 + i % 3],
    200 + hash(i, 4) % 800, 100 + hash(i, 5) % 900, 1000 + hash(i, 6) % 9000) AS phone,
  'Order  #' || hash(i, 7) % 100000 || ' -- thanks,  ' || first || '!!' AS note,
  45 + hash(i, 8) % 700 / 10 AS weight,
  1.5 + hash(i, 9) % 50 / 100 AS height,
  hash(i, 10) % 12000 / 100 - 60 AS lat,
  hash(i, 11) % 34000 / 100 - 170 AS lon,
  i // 10 AS household,
  i % 20 AS region
FROM (
  SELECT
    i,
    ['Ada', 'Bo', 'Chidi', 'Dana', 'Emil', 'Farah'][1 + (hash(i, 1) % 6)::INT] AS first,
    ['Ito', 'Jones', 'Khan', 'Lopez', 'Mbeki'][1 + (hash(i, 2) % 5)::INT] AS last
  FROM range($ROWS) AS numbers(i))
