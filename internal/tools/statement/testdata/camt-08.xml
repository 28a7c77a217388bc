<?xml version="1.0" encoding="UTF-8"?>
<c:Document xmlns:c="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08">
<c:BkToCstmrStmt><c:Stmt>
  <c:Acct><c:Id><c:Othr><c:Id>4711</c:Id></c:Othr></c:Id></c:Acct>
  <c:Ntry>
    <c:Amt Ccy="KWD">1.250</c:Amt><c:CdtDbtInd>DBIT</c:CdtDbtInd><c:Sts><c:Cd>BOOK</c:Cd></c:Sts>
    <c:BookgDt><c:DtTm>2026-03-14T23:30:00-08:00</c:DtTm></c:BookgDt>
    <c:NtryDtls><c:TxDtls><c:Refs><c:EndToEndId>inv-17</c:EndToEndId></c:Refs><c:Amt Ccy="USD">4.07</c:Amt></c:TxDtls></c:NtryDtls>
  </c:Ntry>
  <c:Ntry>
    <c:Amt Ccy="KWD">3</c:Amt><c:CdtDbtInd>CRDT</c:CdtDbtInd><c:Sts><c:Cd>BOOK</c:Cd></c:Sts><c:ValDt><c:Dt>2026-03-15</c:Dt></c:ValDt>
    <c:NtryDtls><c:TxDtls><c:Refs><c:EndToEndId>sale</c:EndToEndId></c:Refs><c:Amt Ccy="KWD">5</c:Amt><c:CdtDbtInd>CRDT</c:CdtDbtInd></c:TxDtls></c:NtryDtls>
    <c:NtryDtls><c:TxDtls><c:Refs><c:EndToEndId>back</c:EndToEndId></c:Refs><c:Amt Ccy="KWD">2</c:Amt><c:CdtDbtInd>DBIT</c:CdtDbtInd></c:TxDtls></c:NtryDtls>
  </c:Ntry>
  <c:Ntry><c:Amt Ccy="KWD">9</c:Amt><c:CdtDbtInd>DBIT</c:CdtDbtInd><c:Sts><c:Cd>PDNG</c:Cd></c:Sts></c:Ntry>
</c:Stmt></c:BkToCstmrStmt>
</c:Document>
