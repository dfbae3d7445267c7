//.kernel shared
//.platform XE2
//.thread_config numGRF=128, numAcc=4, numSWSB=16
//.options_string "-emitCrossThreadOffR0Reloc -hashmovs 2160674646 516941841 -hashmovs1 0 3 "
//.full_options "-emitLocation -wideMulMadOpsEn -enableCoalesceScalarMoves -supportLSCImmScale 0 -samplerHeaderWA -enablePreemptionR0Only -hasRNEandDenorm -noStitchExternFunc -useInlineData -emitCrossThreadOffR0Reloc -abortonspill -abortOnSpill 4 -enableBCR -forceBCR -enableBundleCR 3 -freqBasedSpillCost 8 -freqBasedSpillCostFunc 1 -boundsChecking -presched-ctrl 6 -presched-rp 100 -nodpsendreorder -SBIDDepLoc -PVCSendWARWA -output -binary -dumpcommonisa -dumpcombinedcisa -dumpvisa -printHexFloatInAsm -noverifyCISA -enableHalfLSC -partialInt64 -activeThreadsOnlyBarrier -hashmovs 2160674646 516941841 -hashmovs1 0 3 -GRFBumpUpNumber 2 "
//.instCount 39
//.RA type	LOCAL_ROUND_ROBIN_BC_RA
//.git-hash 


// .inputs
// +----------+----------+--------+----------+------------------+
// | id       | type     |  bytes | at       | from             |
// +----------+----------+--------+----------+------------------+
// | V0039    | :w x 32  |   0x40 | r1       | pti[tid]+0x0     |
// | V0037    | :d x 3   |    0xC | r2       | inline+0x0       |
// | V0038    | :d x 3   |    0xC | r2+0xC   | inline+0xC       |
// | V0034    | :uq      |    0x8 | r2+0x18  | inline+0x18      |
// +----------+----------+--------+----------+------------------+


// B000: Preds:{},  Succs:{B001}
per_thread_prolog:
(W)     mov (16|M0)              r127.0<1>:ud  0x0:ud                                                //  ALU pipe: int; 
(W)     and (1|M0)               r127.2<1>:ud  r0.0<0;1,0>:ud    0xFFFFFFC0:ud                       //  ALU pipe: int; 
(W)     and (1|M0)               r127.0<1>:uw  r0.4<0;1,0>:uw    0xFF:uw                             //  ALU pipe: int; 
(W)     add (1|M0)               r127.2<1>:ud  r127.2<0;1,0>:ud  0x0:ud              {I@2}           //  ALU pipe: int; 
(W)     add (1|M0)               r127.2<1>:ud  r127.2<0;1,0>:ud  0x0:ud              {I@1}           //  R_SYM_ADDR_32: __INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0; ALU pipe: int; 
(W)     mad (1|M0)               r127.0<1>:ud  r127.2<0;0>:ud    r127.0<0;0>:uw    0x40:uw              {I@1} //  ALU pipe: int; 
(W)     mov (8|M0)               r2.0<1>:ud    r1.0<1;1,0>:ud                                        //  ALU pipe: int; 
(W)     load.ugm.d32x16t.a32.ca.cc (1|M0)  r1:1 bti[255][r127:1]   {A@1,$0} // ex_desc:0xFF000000; desc:0x6219D500 // 
// B001: Preds:{B000},  Succs:{B002}
// cross_thread_prolog:
(W)     and (1|M0)               r127.0<1>:ud  r0.0<0;1,0>:ud    0xFFFFFFC0:ud              {$0.src} //  ALU pipe: int; 
(W)     add (1|M0)               r127.0<1>:ud  r127.0<0;1,0>:ud  0x0:ud              {I@1}           //  R_SYM_ADDR_32: __INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0; ALU pipe: int; 
// B002: Preds:{B001},  Succs:{}
// _main:
(W)     mov (16|M0)              r4.0<1>:ud    r0.0<1;1,0>:ud                                        //  ALU pipe: int; $1
(W)     or (1|M0)                cr0.0<1>:ud   cr0.0<0;1,0>:ud   0x400004C0:ud              {A@1}    // $1
(W)     mul (1|M0)               acc0.0<1>:d   r2.3<0;1,0>:d     r4.2<0;1,0>:uw   {A@1}              //  ALU pipe: int; $2
(W)     macl (1|M0)              r3.0<1>:d     r2.3<0;1,0>:d     r4.1<0;1,0>:d                       //  ALU pipe: int; $4
        shl (32|M0)              r7.0<1>:d     r1.0<1;1,0>:uw    2:w               {$0.dst}          //  ALU pipe: int; $5
        add3 (32|M0)             r5.0<1>:d     r3.0<0;0>:d       r1.0<1;0>:uw      r2.0<0>:d        {I@2} //  ALU pipe: int; $4
        store.slm.d32.a32 (32|M0)  [r7:2]       r5:2               {I@1,$1} // ex_desc:0x0; desc:0x4000504 // $6
(W)     send.slm (1|M0)          r9       r4  null:0  0x0            0x0210001F           {$2} // wr:1+0, rd:1; fence.slm.none.group // $7
(W)     mov (1|M0)               r10.2<1>:f    0x100:f                                               //  signal barrier payload init (active only); (0x00000100:f); ALU pipe: float; $8
(W)     mov (2|M0)               r10.10<1>:ub  r4.11<0;1,0>:ub                  {F@1}                //  signal barrier payload (nprods, ncons); ALU pipe: int; $8
(W)     mov (8|M0)               null<1>:ud    r9.0<1;1,0>:ud                   {$2.dst}             //  memory fence commit; ALU pipe: int; $8
(W)     send.gtwy (1|M0)         null     r10  null:0  0x0            0x02000004           {I@2,$3} // wr:1+0, rd:0; signal barrier // $8
(W)     sync.bar                             0x0                                                     // $8
        xor (32|M0)              r12.0<1>:w    r1.0<1;1,0>:w     1:w                                 //  ALU pipe: int; $9
        shl (32|M0)              r13.0<1>:d    r12.0<1;1,0>:uw   2:w               {I@1}             //  ALU pipe: int; $11
        load.slm.d32.a32 (32|M0)  r15:2         [r13:2]            {I@1,$4} // ex_desc:0x0; desc:0x4200500 // $12
(W)     mov (16|M0)              r127.0<1>:f   r4.0<1;1,0>:f                    {Compacted}          //  ALU pipe: float; $17
        mov (16|M0)              r22.0<2>:ud   r15.0<1;1,0>:ud                  {Compacted,$4.dst}   //  ALU pipe: int; $14
        mov (16|M16)             r24.0<2>:ud   r16.0<1;1,0>:ud                                       //  ALU pipe: int; $14
        shl (16|M0)              r27.0<1>:q    r22.0<2;1,0>:d    2:w               {I@2}             //  ALU pipe: int; $14
        shl (16|M16)             r29.0<1>:q    r24.0<2;1,0>:d    2:w               {I@2}             //  ALU pipe: int; $14
        add (16|M0)              r17.0<1>:q    r27.0<1;1,0>:q    r2.3<0;1,0>:q    {Compacted,I@2}    //  ALU pipe: int; $15
        add (16|M16)             r19.0<1>:q    r29.0<1;1,0>:q    r2.3<0;1,0>:q    {Compacted,I@2}    //  ALU pipe: int; $15
        atomic_iinc.ugm.d32.a64 (32|M0)  null:0 [r17:4]           null:0             {I@1,$5} // ex_desc:0x0; desc:0x8000588 // $16
(W)     send.gtwy (1|M0)         null     r127  null:0  0x0            0x02000010           {EOT,F@1,$6} // wr:1+0, rd:0; end of thread // $17
L528:
(W)     mov (16|M0)              null<1>:ud    0x80C94756:ud                                         // 
(W)     mov (16|M0)              null<1>:ud    0x1ECFE811:ud                                         // 
(W)     mov (16|M0)              null<1>:ud    0x0:ud                                                // 
(W)     mov (16|M0)              null<1>:ud    0x3:ud                                                // 


//.BankConflicts: 0
//.ByteRMWs: 0
//


//.numALUInst: 32
//.accSubDef: 0
//.accSubUse: 0
//.accSubCandidateDef: 0
//.accSubCandidateUse: 0
//
//
//.singlePipeAtOneDistNum: 9
//.allAtOneDistNum: 3
//.syncInstCount: 0
//.tokenReuseCount: 0
//.AfterWriteTokenDepCount: 3
//.AfterReadTokenDepCount: 1
