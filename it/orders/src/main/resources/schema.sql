CREATE TABLE stock (
  sku      text PRIMARY KEY,
  quantity integer NOT NULL,
  fence    bigint NOT NULL DEFAULT 0  -- the highest token that has read this row
);

CREATE TABLE orders (
  id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  sku      text NOT NULL,
  quantity integer NOT NULL
);
