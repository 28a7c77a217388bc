package ledger

// ScaleOf gives a currency's decimals in ISO 4217, and DefaultScale for any other currency.
func ScaleOf(currency string) int {
	// Package x/text/currency will not do. It gives the decimals in everyday use, which differ
	// for IDR, IQD and others.
	switch currency {
	case "BIF", "CLP", "DJF", "GNF", "ISK", "JPY", "KMF", "KRW", "PYG",
		"RWF", "UGX", "UYI", "VND", "VUV", "XAF", "XOF", "XPF":
		return 0
	case "BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND":
		return 3
	case "CLF", "UYW":
		return 4
	default:
		return DefaultScale
	}
}
