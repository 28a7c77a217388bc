# The layouts that need no flags. They are tried in order, and the first whose known-by titles are all
# in the header is taken. The other keys are flags, and a column that a file lacks is passed over.
# before-fees replaces some columns under --gross. The last layout's words hold for every file.

- name: CSV # An export of our own.
  known-by: [key, delta]
  exact: true
  key-column: [key]
  amount-column: delta
  date-column: date|at
  currency-column: currency
  ignore-column: ["*"]

- name: CSV # The least that one can write by hand.
  known-by: [key, amount]
  exact: true
  key-column: [key]
  amount-column: amount
  date-column: date|at
  currency-column: currency
  status-column: [status]

- name: Stripe balance report
  known-by: [balance_transaction_id|source_id, net]
  key-column: [balance_transaction_id, source_id]
  amount-column: net
  date-column: &stripe-date created|created_utc|created_date|effective_at|effective_at_utc|available_on|available_on_utc
  currency-column: currency
  ignore-column: &stripe-other ["*(metadata)", "*]", Dispute Status, Checkout *]
  before-fees: {amount-column: gross}

- name: Stripe balance history
  known-by: [id, Source, Amount, Fee, Net]
  key-column: [id, Source]
  amount-column: Net
  date-column: *stripe-date
  currency-column: Currency
  ignore-column: *stripe-other
  before-fees: {amount-column: Amount}

- name: Stripe payments
  known-by: [id, Amount, Amount Refunded, Fee]
  key-column: [id, Payment*Intent ID, Invoice ID]
  amount-column: Converted Amount|Amount # The fee is in the currency that the payment was converted to.
  fee-column: [Fee]
  fee-sign: plus
  date-column: *stripe-date
  currency-column: Converted Currency|Currency
  status-column: [Status, Captured]
  count: ["true", refunded, partially*refunded, disputed]
  skip: ["false", uncaptured, incomplete, blocked, requires_*]
  ignore-column: ["*(metadata)", Card *, Dispute *, Checkout *, Taxes On Fee]
  before-fees: {amount-column: Amount, currency-column: Currency}

- name: PayPal activity
  known-by: [Transaction ID, Gross, Net]
  key-column: [Transaction ID, Invoice Number, Invoice ID]
  amount-column: Net
  date-column: Date
  currency-column: Currency
  balance-column: Balance
  status-column: [Balance Impact|Status]
  count: [Balance Impact=Debit, Balance Impact=Credit, refunded, partially refunded]
  skip: [memo, Type=General Authorization, Type=Void of Authorization, Type=Shopping Cart Item, Type=Order,
         Type=Invoice *, Type=Request *]
  ignore-column: ["*Status"]
  before-fees: {amount-column: Gross}

- name: PayPal settlement report
  known-by: [Transaction Debit or Credit, Gross Transaction Amount]
  key-column: [Transaction ID, Invoice ID]
  amount-column: Gross Transaction Amount
  direction-column: Transaction Debit or Credit
  fee-column: [Fee Amount]
  fee-direction-column: Fee Debit or Credit
  fee-currency-column: Fee Currency
  date-column: Transaction Completion Date
  currency-column: Gross Transaction Currency
  minor-units: true
  totals: [SF, SC, RF, RC, FF]

- name: Adyen settlement details
  known-by: [Psp Reference, Net Debit, Net Credit]
  key-column: [Psp Reference, Merchant Reference, Modification Reference]
  debit-column: Net Debit
  credit-column: Net Credit
  date-column: Creation Date
  currency-column: Net Currency
  before-fees: {debit-column: Gross Debit, credit-column: Gross Credit, currency-column: Gross Currency}

- name: Wise
  known-by: [TransferWise ID|Wise ID, Amount]
  key-column: [TransferWise ID|Wise ID, Payment Reference]
  amount-column: Amount
  date-column: Date
  date-order: dmy
  currency-column: Currency
  balance-column: Running Balance
  ignore-column: [Total fees, Card *] # The amount has the fees in it.

- name: Revolut
  known-by: [Completed Date|Date completed, Amount, Fee]
  key-column: [ID, Reference]
  amount-column: Amount
  fee-column: [Fee] # A charge has a minus in a business account's file, and none in a personal one's.
  fee-currency-column: Fee currency
  date-column: Completed Date|Date completed
  currency-column: Payment currency|Currency
  balance-column: Balance
  bank-account-column: Account|Product
  status-column: [State]
  ignore-column: [Card *]

- name: WeChat Pay trade bill
  known-by: [微信订单号, 应结订单金额|总金额]
  key-column: [微信退款单号, 商户退款单号, 微信订单号, 商户订单号]
  amount-column: 应结订单金额|总金额 # The bill of payments alone has no column of refunds.
  credit-column: 应结订单金额|总金额
  debit-column: 退款金额
  fee-column: [手续费]
  fee-sign: plus
  date-column: 退款申请时间|交易时间
  currency-column: 货币种类
  currency: CNY
  status-column: [交易状态, 退款状态]
  count: [refund, revoked, processing]
  strip: "^`"
  totals: [总交易单数]

- name: WeChat Pay funds bill
  known-by: [微信支付业务单号, 收支类型, 收支金额]
  key-column: [微信支付业务单号, 业务凭证号, 资金流水单号]
  amount-column: 收支金额
  direction-column: 收支类型
  date-column: 记账时间
  currency: CNY
  balance-column: 账户结余
  strip: "^`"
  totals: [资金流水总笔数]

- name: Alipay trade bill
  known-by: [支付宝交易号, 商家实收]
  key-column: [退款批次号/请求号, 支付宝交易号, 商户订单号]
  amount-column: 商家实收
  fee-column: [服务费, 分润]
  fee-sign: minus
  date-column: 完成时间
  currency: CNY
  totals: ["#*"]

- name: Alipay funds bill
  known-by: [账务流水号, 收入金额(+元), 支出金额(-元)]
  key-column: [账务流水号, 业务流水号, 商户订单号]
  credit-column: 收入金额(+元)
  debit-column: 支出金额(-元)
  date-column: 发生时间
  currency: CNY
  balance-column: 账户余额
  totals: ["#*"]

- name: Alipay
  known-by: [交易订单号|交易号, 收/支, 金额]
  key-column: [交易订单号, 交易号, 商家订单号]
  amount-column: 金额
  direction-column: 收/支
  in: [交易状态=退款成功]
  date-column: 交易时间|交易创建时间
  currency: CNY
  status-column: [交易状态]
  count: [交易状态=退款成功, "*成功", 交易关闭, 等待确认收货, 等待对方*] # A payment that was refunded is closed, and its refund has a row.
  skip: [不计收支, 其他, 收/支=, 等待付款, "*失败"]
  ignore-column: [资金状态]
  strip: '[(（]已退款.*[)）]$'
  totals: [已收入*, 待收入*, 已支出*, 待支出*]

- name: WeChat Pay
  known-by: [交易单号, 收/支, 金额]
  key-column: [交易单号, 商户单号]
  amount-column: 金额
  direction-column: 收/支
  date-column: 交易时间
  currency: CNY
  status-column: [当前状态]
  count: ["*成功", "*完成", "*已收钱", "*已到账", "*已退还", 已收款, 已转账, 已存入*, 已全额退款, 已退款*]
  skip: [/, "*失败"]

- name: CSV # What banks have in common.
  key-column: [Key, Reference, Ref, Reference Number, Reference No, Ref No, Payment Reference, Transaction Reference,
               Transaction ID, ID]
  amount-column: Net|Net Amount|Amount|Transaction Amount
  debit-column: Debit|Debits|Debit Amount|Withdrawal|Withdrawals|Withdrawal Amount|Withdrawal Amt|Money Out|Paid Out
  credit-column: Credit|Credits|Credit Amount|Deposit|Deposits|Deposit Amount|Deposit Amt|Money In|Paid In
  direction-column: Debit/Credit|Credit/Debit|DR/CR|CR/DR|D/C|C/D|Credit Debit Indicator|Direction
  in: [credit, cr, c, crdt, deposit, in, income, haben, bij, 收入, 贷]
  out: [debit, dr, d, dbit, withdrawal, out, expense, soll, af, 支出, 借]
  fee-currency-column: Fee Currency
  date-column: Date|Transaction Date|Booking Date|Posting Date|Posted Date|Post Date|Value Date|Date *|* Date
  currency-column: Currency|Currency Code|Ccy|Billing Currency|Account Currency|Währung|Devise|Moneda|币种
  balance-column: Balance|Running*Balance|Closing Balance|Running Bal|Saldo|Solde
  status-column: [Status|Transaction Status]
  count: [booked, posted, cleared, reconciled, settled, complete, completed, paid, success, successful, succeeded,
          gebucht, umsatz gebucht]
  skip: [pending, scheduled, fail, failed, declined, denied, rejected, reverted, canceled, cancelled, voided, expired,
         unpaid, vorgemerkt, umsatz vorgemerkt]
  before-fees: {amount-column: Gross|Gross Amount|Amount}
