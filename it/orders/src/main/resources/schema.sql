-- For @Fenced: the highest token that each lock has brought here.
CREATE TABLE holdfast_fence (id CHAR(64) PRIMARY KEY, token BIGINT NOT NULL);

CREATE TABLE stock (
  sku      text PRIMARY KEY,
  quantity integer NOT NULL
);

CREATE TABLE orders (
  id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  sku      text NOT NULL,
  quantity integer NOT NULL
);

CREATE TABLE shipments (
  order_id bigint PRIMARY KEY,
  due      date NOT NULL DEFAULT current_date + 1
);

CREATE TABLE accounts (
  id      bigint PRIMARY KEY,
  balance bigint NOT NULL
);

CREATE TABLE ledger (
  id    bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  payer bigint NOT NULL,
  payee bigint NOT NULL,
  cents bigint NOT NULL
);
