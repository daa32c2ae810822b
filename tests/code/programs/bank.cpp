// A bank's books in the standard containers.
#include <algorithm>
#include <array>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

#include "layout.h"

struct Limit {
    int daily;
    double amount;
};

struct Account {
    long id = 0;
    std::string owner;
    double balance = 0;
    std::optional<Limit> limit;
    int transfers = 0;
};

struct Transfer {
    long from, to;
    double amount;
    bool settled;
};

struct Branch {
    std::array<long, 4> visits{};
    double cash = 0;
    std::vector<Account *> accounts;
};

struct Loan {
    double principal, rate;
    int months;
    std::shared_ptr<Account> guarantor;
};

struct Alert {
    long account;
    int severity;
};

constexpr long ACCOUNTS = 6000;

struct Bank {
    std::unordered_map<long, Account> accounts;
    std::map<int, Branch> branches;
    std::vector<Transfer> transfers;
    std::list<Alert> alerts;
    std::deque<Transfer> pending;
    std::vector<std::unique_ptr<Loan>> loans;

    void open(std::mt19937 &random);
    void settle();
    double audit(std::mt19937 &random);
};

void Bank::open(std::mt19937 &random)
{
    for (long id = 0; id < ACCOUNTS; id++) {
        Account &account = accounts[id];
        account.id = id;
        account.owner = "client";
        if (id % 3 == 0)
            account.limit = Limit{5, 500};
        branches[static_cast<int>(random() % 2000)].accounts.push_back(&account);
        alerts.push_back({id, static_cast<int>(id % 5)});
        auto loan = std::make_unique<Loan>();
        loan->principal = 1000;
        loan->rate = 0.01;
        loan->guarantor = std::make_shared<Account>();
        loans.push_back(std::move(loan));
    }
    transfers.reserve(3 * ACCOUNTS);
    for (long i = 0; i < 3 * ACCOUNTS; i++) {
        transfers.push_back({static_cast<long>(random() % ACCOUNTS), static_cast<long>(random() % ACCOUNTS), 1.5, false});
        pending.push_back(transfers.back());
    }
}

void Bank::settle()
{
    for (auto &transfer : transfers) {
        auto from = accounts.find(transfer.from);
        if (from->second.limit && from->second.limit->amount < transfer.amount)
            continue;
        from->second.balance -= transfer.amount;
        accounts.at(transfer.to).transfers++;
        transfer.settled = true;
    }
    for (const auto &loan : loans) {
        loan->principal *= 1 + loan->rate;
        loan->guarantor->balance -= loan->months++;
    }
}

double Bank::audit(std::mt19937 &random)
{
    double sum = 0;
    for (auto &[number, branch] : branches) {
        branch.visits[static_cast<size_t>(number) % 4]++;
        for (const Account *account : branch.accounts)
            branch.cash += account->balance;
    }
    for (int i = 0; i < 3000; i++)
        if (auto found = branches.find(static_cast<int>(random() % 2000)); found != branches.end())
            sum += found->second.cash;
    for (const auto &entry : accounts)
        sum += entry.second.balance + static_cast<double>(entry.second.owner.size());
    for (size_t i = 0; i < pending.size(); i += 7)
        sum += pending[i].amount;
    sum += static_cast<double>(std::count_if(alerts.begin(), alerts.end(), [](const Alert &a) { return a.severity > 2; }));
    std::sort(transfers.begin(), transfers.end(), [](const Transfer &a, const Transfer &b) { return a.to < b.to; });
    return sum;
}

static void print_layout(const Bank &bank)
{
    FIELD(Account, id), FIELD(Account, owner), FIELD(Account, balance), FIELD(Account, limit), FIELD(Account, transfers);
    printf("field Account %zu 4 limit.daily\nfield Account %zu 8 limit.amount\n", offsetof(Account, limit), offsetof(Account, limit) + 8);
    printf("inner Account %zu Limit\n", offsetof(Account, limit));
    FIELD(Limit, daily), FIELD(Limit, amount), FIELD(Alert, account), FIELD(Alert, severity);
    FIELD(Transfer, from), FIELD(Transfer, to), FIELD(Transfer, amount), FIELD(Transfer, settled);
    FIELD(Branch, visits), FIELD(Branch, cash), FIELD(Branch, accounts);
    FIELD(Loan, principal), FIELD(Loan, rate), FIELD(Loan, months), FIELD(Loan, guarantor);
    OBJECTS(Transfer, bank.transfers.data(), bank.transfers.size());
    for (const auto &entry : bank.accounts)
        OBJECT(Account, &entry.second);
    for (const auto &entry : bank.branches)
        OBJECT(Branch, &entry.second);
    for (const auto &alert : bank.alerts)
        OBJECT(Alert, &alert);
    for (const auto &transfer : bank.pending)
        OBJECT(Transfer, &transfer);
    for (const auto &loan : bank.loans)
        OBJECT(Loan, loan.get()), OBJECT(Account, loan->guarantor.get());
}

int main()
{
    std::mt19937 random(1);
    Bank bank;
    bank.open(random);
    double sum = 0;
    for (int round = 0; round < 20; round++) {
        bank.settle();
        sum += bank.audit(random);
    }
    print_layout(bank);
    printf("# %g\n", sum);
}
