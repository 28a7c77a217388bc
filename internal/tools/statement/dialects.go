package statement

// titles maps a part of a row to the titles that it may have, with | between
// them and the likeliest first. They are written as [plainTitle] gives them.
type titles map[string]string

// dialect is the way in which one provider lays out a CSV statement.
type dialect struct {
	name string
	// signature has the titles that the provider is known by.
	signature []string
	// references are all read, in this order.
	references []string
	titles     titles
	// gross replaces some of the titles when the amount before fees is wanted.
	gross titles
	// currency is that of a file that names none.
	currency string
	// in and out are the words of the direction column. Others mean neither.
	in, out []string
	// idle are the words of the status column for a row that moved no money.
	idle []string
}

var (
	// ownDialect is the layout of an export, and the least that one can write by hand.
	ownDialect = &dialect{
		name:       "CSV",
		signature:  []string{"key", "amount|delta"},
		references: []string{"key"},
		titles:     titles{"amount": "amount|delta", "date": "date|at", "currency": "currency", "type": "type"},
	}

	// plainDialect is what banks have in common, and what the column flags start from.
	plainDialect = &dialect{
		name: "CSV",
		references: []string{
			"key",
			"reference",
			"ref",
			"reference_number",
			"reference_no",
			"ref_no",
			"payment_reference",
			"transaction_reference",
			"transaction_id",
			"id",
		},
		titles: titles{
			"amount":    "net|net_amount|amount|transaction_amount",
			"debit":     "debit|debits|debit_amount|withdrawal|withdrawals|withdrawal_amount|withdrawal_amt|money_out|paid_out",
			"credit":    "credit|credits|credit_amount|deposit|deposits|deposit_amount|deposit_amt|money_in|paid_in",
			"direction": "debit/credit|credit/debit|dr/cr|cr/dr|d/c|c/d|credit_debit_indicator|direction",
			"type":      "type|transaction_type",
			"date":      "date|transaction_date|booking_date|posting_date|posted_date|post_date|value_date",
			"currency":  "currency|currency_code|ccy",
			"balance":   "balance|running_balance|closing_balance",
		},
		gross: titles{"amount": "gross|gross_amount|amount"},
	}

	// The words of a direction column that no flag and no provider explains.
	plainIn  = []string{"credit", "cr", "c", "crdt", "deposit", "in"}
	plainOut = []string{"debit", "dr", "d", "dbit", "withdrawal", "out"}
)

const stripeDate = "created|created_utc|created_date|effective_at|effective_at_utc|available_on|available_on_utc"

// dialects are tried in order.
var dialects = []*dialect{
	ownDialect,
	{
		name:       "Stripe balance report",
		signature:  []string{"balance_transaction_id|source_id", "net"},
		references: []string{"balance_transaction_id", "source_id"},
		titles:     titles{"amount": "net", "currency": "currency", "date": stripeDate},
		gross:      titles{"amount": "gross"},
	},
	{
		name:       "Stripe balance history",
		signature:  []string{"id", "source", "amount", "fee", "net"},
		references: []string{"id", "source"},
		titles:     titles{"amount": "net", "currency": "currency", "date": stripeDate},
		gross:      titles{"amount": "amount"},
	},
	{
		// The fee is in the currency that the payment was converted to.
		name:       "Stripe payments",
		signature:  []string{"id", "amount", "amount_refunded", "fee"},
		references: []string{"id", "paymentintent_id", "invoice_id"},
		titles: titles{"amount": "converted_amount|amount", "fee": "fee", "currency": "converted_currency|currency",
			"date": stripeDate, "status": "status"},
		gross: titles{"amount": "amount", "fee": "", "currency": "currency"},
		idle: []string{
			"failed",
			"canceled",
			"uncaptured",
			"incomplete",
			"blocked",
			"pending",
			"requires_payment_method",
		},
	},
	{
		name:       "PayPal activity",
		signature:  []string{"transaction_id", "gross", "net"},
		references: []string{"transaction_id", "invoice_number", "invoice_id"},
		titles: titles{
			"amount":   "net",
			"currency": "currency",
			"date":     "date",
			"status":   "balance_impact",
			"balance":  "balance",
		},
		gross: titles{"amount": "gross", "balance": ""},
		idle:  []string{"memo"},
	},
	{
		name:       "Adyen settlement details",
		signature:  []string{"psp_reference", "net_debit", "net_credit"},
		references: []string{"psp_reference", "merchant_reference", "modification_reference"},
		titles: titles{
			"debit":    "net_debit",
			"credit":   "net_credit",
			"currency": "net_currency",
			"date":     "creation_date",
		},
		gross: titles{"debit": "gross_debit", "credit": "gross_credit", "currency": "gross_currency"},
	},
	{
		name:       "Alipay",
		signature:  []string{"交易订单号|交易号", "收/支", "金额"},
		references: []string{"交易订单号", "交易号", "商家订单号"},
		titles:     titles{"amount": "金额", "direction": "收/支", "date": "交易时间|交易创建时间"},
		currency:   "CNY",
		in:         []string{"收入"},
		out:        []string{"支出"},
	},
	{
		name:       "WeChat Pay",
		signature:  []string{"交易单号", "收/支", "金额"},
		references: []string{"交易单号", "商户单号"},
		titles:     titles{"amount": "金额", "direction": "收/支", "date": "交易时间"},
		currency:   "CNY",
		in:         []string{"收入"},
		out:        []string{"支出"},
	},
	plainDialect,
}
